"""From a claim as written to a problem in the kernel's few primitives."""
