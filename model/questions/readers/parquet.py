"""Parquet, a batch of rows at a time."""

from model.errors import FileError
from model.questions.readers.fields import field_of
from model.questions.readers.files import BUFFER, Rows, Stream

BATCH = 1000  # rows


def parquet_rows(stream: Stream, name: object) -> Rows:
    try:
        from pyarrow import ArrowException, parquet, types
    except ImportError:
        raise FileError(
            f"{name} is Parquet; install Retitle with its `parquet` extra, or export JSON Lines"
        ) from None
    if not stream.seekable():
        raise FileError(f"{name} is Parquet, which cannot be read from a pipe; name the file")
    try:
        file = parquet.ParquetFile(stream, buffer_size=BUFFER, pre_buffer=False)
        columns = [
            column.name
            for column in file.schema_arrow
            if field_of(column.name)
            or column.name == "owner"
            or types.is_string(column.type)  # which may hold the question's link
            or types.is_large_string(column.type)
        ]
        batches = file.iter_batches(BATCH, columns=columns, use_threads=False)
        rows = (row for batch in batches for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield f"row {number}", row
    except (ArrowException, ValueError, OverflowError) as error:
        raise FileError(f"{name} is damaged or is not Parquet: {error}") from None
