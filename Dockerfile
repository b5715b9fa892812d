# The app and the API. See docs/deployment.md.
# Trixie's glibc is new enough for FalkorDB's wheel. The full image has the compiler that pytrec-eval needs on ARM.
FROM python:3.12-trixie AS build
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --root /installed --ignore-installed \
    --constraint /source/requirements.lock "/source[postgres,falkordb]"

FROM python:3.12-slim-trixie

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 hoplight \
    && install --directory --owner hoplight /data

COPY --from=build /installed /

USER hoplight
WORKDIR /home/hoplight
ENV HOPLIGHT_HOME=/data
RUN python -m retrieval.interfaces.fetch_model

VOLUME /data
EXPOSE 8501 9621
ENTRYPOINT ["hoplight"]
# A container is reached from outside itself, so this starts only with HOPLIGHT_APP_PASSWORD.
CMD ["app", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]
