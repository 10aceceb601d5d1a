"""Sites, each of which runs one convolution and its steps, and the ways by which a call reaches one."""
