"""Where to look for a witness, and estimates. Not trusted: the kernel checks what is found."""
