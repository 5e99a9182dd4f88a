"""Limits the threads of the library that does NumPy's matrix products. NumPy must be loaded."""

from contextlib import AbstractContextManager

from threadpoolctl import OpenBLASController, register, threadpool_limits


class _WindowsOpenBLAS(OpenBLASController):
    filename_prefixes = ("scipy_openblas",)  # its name from NumPy 2.6, unknown to threadpoolctl


register(_WindowsOpenBLAS)


def set_threads(count: int) -> None:
    threadpool_limits(count, user_api="blas")
    OpenBLASController.clear_controlling_thread()  # or a job's own limit would be ignored


def one_thread() -> AbstractContextManager[object]:
    return threadpool_limits(1, user_api="blas")
