"""Notices that every interface words alike."""


def emptied_notices(fields: tuple[str, ...]) -> list[str]:
    return [f"No passage passes the filter on {' and '.join(fields)}."] if fields else []
