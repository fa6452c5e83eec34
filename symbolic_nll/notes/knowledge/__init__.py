"""What a document has defined and assumed so far, and claims put to the kernel under it."""
