"""Writes a recording in each format, and reads it with that format's usual library.

A writer takes a path and samples × channels. A reader gives the channels.
"""

import gzip
from collections.abc import Callable, Iterable
from typing import Any

import h5py
import lvm_read
import nptdms
import numpy as np
import pandas
import pyarrow.parquet
import scipy.io
import scipy.io.wavfile
from numpy.typing import NDArray

Array = NDArray[Any]
Writer = Callable[[str, Array], object]
Reader = Callable[[str], Iterable[Array]]

LVM_HEADER = """LabVIEW Measurement\t
Separator\tTab
Decimal_Separator\t.
Multi_Headings\tNo
X_Columns\tNo
***End_of_Header***\t
\t
Channels\t{count}\t
Samples\t{rows}\t
***End_of_Header***\t
X_Value\t{names}\tComment"""


def named(x: Array) -> dict[str, Array]:
    return {f"sensor_{n}": np.ascontiguousarray(column) for n, column in enumerate(x.T, 1)}


def write_gzip(path: str, x: Array) -> None:
    with gzip.open(path, "wt", compresslevel=6) as file:
        np.savetxt(file, x, "%.5f", ",", header=",".join(named(x)), comments="")


def write_lvm(path: str, x: Array) -> None:
    rows, count = x.shape
    header = LVM_HEADER.format(
        count=count, rows="\t".join([str(rows)] * count), names="\t".join(named(x))
    )
    np.savetxt(path, x, "\t%.5f" * count, header=header, comments="")


def write_hdf5(path: str, x: Array, **storage: object) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=x, **storage)


def read_hdf5(path: str) -> Array:
    with h5py.File(path) as file:
        return np.asarray(file["x"]).T


def write_tdms(path: str, x: Array) -> None:
    with nptdms.TdmsWriter(path) as file:
        for part in np.array_split(x, len(x) // 10_000):
            file.write_segment([nptdms.ChannelObject("run", *it) for it in named(part).items()])


FORMATS: dict[str, tuple[Writer, Reader]] = {
    "csv.gz": (write_gzip, lambda path: pandas.read_csv(path).to_numpy().T),
    "lvm": (
        write_lvm,
        lambda path: lvm_read.read(path, False, False)[0]["data"].T,
    ),
    "xlsx": (
        lambda path, x: pandas.DataFrame(named(x)).to_excel(path, index=False),
        lambda path: pandas.read_excel(path).to_numpy().T,
    ),
    "parquet": (
        lambda path, x: pyarrow.parquet.write_table(pyarrow.table(named(x)), path),
        lambda path: map(np.asarray, pyarrow.parquet.read_table(path).columns),
    ),
    "h5": (write_hdf5, read_hdf5),
    "gzip.h5": (lambda path, x: write_hdf5(path, x, compression="gzip"), read_hdf5),
    "mat": (
        lambda path, x: scipy.io.savemat(path, {"x": x}, do_compression=True),
        lambda path: scipy.io.loadmat(path)["x"].T,
    ),
    "npy": (np.save, lambda path: np.load(path).T),
    "npz": (
        lambda path, x: np.savez_compressed(path, allow_pickle=False, **named(x)),
        lambda path: np.load(path).values(),
    ),
    "tdms": (
        write_tdms,
        lambda path: (it[:] for it in nptdms.TdmsFile.read(path)["run"].channels()),
    ),
    "wav": (
        lambda path, x: scipy.io.wavfile.write(path, 1000, (500 * x).astype(np.int16)),
        lambda path: scipy.io.wavfile.read(path)[1].T,
    ),
}


def sums(channels: Iterable[Array]) -> Array:
    """Each channel's, in the quickest way for how they lie in memory."""
    if isinstance(channels, np.ndarray):
        return np.asarray(channels.sum(axis=1, dtype=float))
    return np.array([channel.sum(dtype=float) for channel in channels])
