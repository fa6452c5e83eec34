"""Normal forms and their signs: the part of the kernel that knows no particular function."""
