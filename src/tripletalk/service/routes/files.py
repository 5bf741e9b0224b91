import tempfile
from collections.abc import Iterator
from typing import IO, Annotated

from fastapi import File, Query, UploadFile
from fastapi.responses import StreamingResponse

from tripletalk.service.context import UsingStore
from tripletalk.service.files import MAX_FILE_BYTES, ExportFormat, ReadOptions, export_facts
from tripletalk.service.http.bodies import MEGABYTE
from tripletalk.service.http.routers import admin_router
from tripletalk.service.importing import Imported, import_file
from tripletalk.service.schemas.facts import Write
from tripletalk.service.schemas.fields import Closed, Domain

# The other form fields need a little room beside the file.
router = admin_router("Files", max_body=MAX_FILE_BYTES + 2**16)

_MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson"}


class ImportOptions(Write):
    domain: Domain | None = None


class Upload(ImportOptions, ReadOptions):
    file: UploadFile


class Export(Closed):
    format: ExportFormat = "csv"
    domain: Domain | None = None


@router.post("/v1/imports")
def import_upload(
    form: Annotated[Upload, File()], query: Annotated[ImportOptions, Query()], store: UsingStore
) -> Imported:
    """Import a table, RDF or text as one change. `read` tells how the file was understood."""
    upload = form.model_copy(update=query.model_dump(exclude_defaults=True))
    return import_file(store, upload.file.file, upload.file.filename or "upload", upload, upload.options())


@router.get(
    "/v1/export",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
def export(query: Annotated[Export, Query()], store: UsingStore) -> StreamingResponse:
    """Every fact, in a file that imports as the same facts."""
    # Written out first: a failure is then an error, not a short file, and a slow client holds no transaction open.
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.writelines(chunk.encode() for chunk in export_facts(store.facts.export(query.domain), query.format))
    headers = {
        "Content-Disposition": f'attachment; filename="facts.{query.format}"',
        "Content-Length": str(file.tell()),
    }
    return StreamingResponse(_chunks(file), headers=headers, media_type=_MEDIA_TYPES[query.format])


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(MEGABYTE):
            yield chunk
