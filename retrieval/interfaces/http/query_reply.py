"""An answer, in the shapes that LightRAG's clients read."""

import time
from collections.abc import Sequence

from retrieval.interfaces.http.query_records import (
    ChunkRow,
    EntityData,
    Origin,
    QueryData,
    QueryDataResponse,
    QueryMetadata,
    QueryReference,
    QueryRequest,
    QueryResponse,
    RelationshipRow,
    Remarks,
)
from retrieval.records.answer import Answer, Reference
from retrieval.records.documents import Citation
from retrieval.records.notices import emptied_notices
from retrieval.workbench import Workbench


class Reply:
    """Making one gathers the context. Nothing is written until it is asked for."""

    def __init__(self, library: Workbench, request: QueryRequest) -> None:
        self._started, self._request = time.perf_counter(), request
        self.stream = library.ask_stream(request.query, request.filters, request.options, request.history)
        with library.resources.catalog.snapshot() as tables:
            self._documents = tables.documents.all()
        self._numbers = {passage.id: str(passage.number) for passage in self.stream.draft.context.passages}
        self._has_llm = library.resources.llm is not None

    @property
    def comes_in_pieces(self) -> bool:
        """Only what an LLM writes does."""
        request = self._request
        has_matter = bool(self._numbers) or request.mode == "bypass"
        is_unwritten = request.only_need_context or request.only_need_prompt
        return self._has_llm and has_matter and not is_unwritten and request.stream is not False

    @property
    def seconds(self) -> float:
        return round(time.perf_counter() - self._started, 3)

    def references(self, passages: Sequence[Reference]) -> list[QueryReference]:
        return [
            QueryReference(
                reference_id=str(passage.number),
                file_path=self._origin(passage.citation).file_path,
                content=[passage.content] if self._request.include_chunk_content else None,
                **passage.model_dump(include={"id", "document_id", "source", "original_document", "author"}),
            )
            for passage in passages
        ]

    def remarks(self, answer: Answer) -> Remarks:
        notices = [*self._request.notices, *answer.notices, *emptied_notices(answer.emptied_by)]
        return Remarks(**{name: getattr(answer, name) for name in Remarks.model_fields} | {"notices": notices})

    def whole(self) -> QueryResponse:
        request, answer = self._request, self.stream.draft
        passages = answer.context.passages
        if request.only_need_prompt:
            response = self.stream.prompt
        elif request.only_need_context:
            response = answer.context.text
        else:
            answer = self.stream.answer()
            response, passages = answer.response, answer.references
        return QueryResponse(
            response=response,
            references=self.references(passages) if request.include_references else None,
            response_time=self.seconds,
            llm_generated=bool(answer.written),
            **dict(self.remarks(answer)),
        )

    def data(self) -> QueryDataResponse:
        draft, context = self.stream.draft, self.stream.draft.context
        entities = [
            EntityData(
                entity_name=entity.name,
                entity_type=entity.type,
                description=entity.description,
                **dict(self._origin(entity.description_source)),
            )
            for entity in context.entities
        ]
        relationships = [
            RelationshipRow(
                src_id=relation.source_name,
                tgt_id=relation.target_name,
                description=relation.description,
                keywords=relation.type,
                weight=relation.confidence,
                **dict(self._origin(relation.citation)),
            )
            for relation in context.relations
        ]
        references = self.references(context.passages)
        chunks = [
            ChunkRow(
                chunk_id=cited.id, content=passage.content, file_path=cited.file_path, reference_id=cited.reference_id
            )
            for passage, cited in zip(context.passages, references, strict=True)
        ]
        return QueryDataResponse(
            message=f"Entities: {len(entities)}, relations: {len(relationships)}, passages: {len(chunks)}.",
            data=QueryData(
                entities=entities,
                relationships=relationships,
                chunks=chunks,
                references=references,
                paths=context.paths,
            ),
            metadata=QueryMetadata(
                query_mode=draft.mode,
                keywords=draft.keywords,
                processing_info=_counts(draft),
                rewritten_question=draft.rewritten_question,
                funnel=draft.funnel,
                cut=context.cut,
                notices=self.remarks(draft).notices,
            ),
        )

    def _origin(self, citation: Citation | None) -> Origin:
        if citation is None:
            return Origin(source_id="", file_path="", created_at=None, reference_id="")
        # Missing if it was removed a moment after the search.
        document = self._documents.get(citation.document_id)
        return Origin(
            source_id=citation.passage_id,
            file_path=document.file_name if document else citation.original_document,
            created_at=int(document.added.timestamp()) if document else None,
            reference_id=self._numbers.get(citation.passage_id, ""),
        )


def _counts(draft: Answer) -> dict[str, int]:
    context, cut = draft.context, draft.context.cut
    return {
        "total_entities_found": len(context.entities) + len(cut.entities),
        "total_relations_found": len(context.relations) + len(cut.relations),
        "total_chunks_found": len(context.passages) + len(cut.passages),
        "entities_after_truncation": len(context.entities),
        "relations_after_truncation": len(context.relations),
        "merged_chunks_count": len(context.passages) + len(cut.passages),
        "final_chunks_count": len(context.passages),
    }
