"""Numba's compiler, cut down to what kernels need. A later run imports only `loading.py`."""
