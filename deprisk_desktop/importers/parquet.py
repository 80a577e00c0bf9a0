"""Parquet, a few rows at a time."""

import io
from collections.abc import Iterator
from itertools import islice

from deprisk_desktop.domain.posts import RowProblem
from deprisk_desktop.importers.json_records import NESTED_LEVELS, flattened
from deprisk_desktop.importers.source import Record, Source

BATCH_ROWS = 500
LARGEST_GROUP = 4_000_000_000  # bytes, unpacked


class ParquetTable:
    def __init__(self, source: Source) -> None:
        self._source = source
        first = (record for record in islice(self.records(), BATCH_ROWS) if isinstance(record, Record))
        names = dict.fromkeys(name for record in first for name in record.cells)
        filled = {name.rpartition(".")[0] for name in names}  # a nested value that some rows lack is no column itself
        nested = {name for name in filled if name in names and self._is_empty(name)}
        self.columns = [name for name in names if name not in nested]

    def _is_empty(self, name: str) -> bool:
        first = islice(self.records(), BATCH_ROWS)
        return all(record.cells.get(name) is None for record in first if isinstance(record, Record))

    def records(self) -> Iterator[Record | RowProblem]:
        import pyarrow
        from pyarrow import parquet

        row = 0
        try:
            with self._source.file.opened() as stream:
                table = parquet.ParquetFile(
                    stream if stream.seekable() else io.BytesIO(stream.read()), buffer_size=1 << 20
                )
                if any(
                    table.metadata.row_group(n).total_byte_size > LARGEST_GROUP for n in range(table.num_row_groups)
                ):
                    raise self._source.unreadable("a group of its rows is over 4 GB", "Save it with smaller row groups")
                for batch in table.iter_batches(BATCH_ROWS, use_threads=False):
                    # Python's times stop at microseconds.
                    fields = [
                        f.with_type(pyarrow.timestamp("us", f.type.tz)) if pyarrow.types.is_timestamp(f.type) else f
                        for f in batch.schema
                    ]
                    for cells in batch.cast(pyarrow.schema(fields), safe=False).to_pylist():
                        yield Record(row := row + 1, flattened(cells, NESTED_LEVELS))
        except pyarrow.ArrowException, OSError:
            raise self._source.unreadable("it is a damaged or incomplete Parquet file", "Save it again") from None
