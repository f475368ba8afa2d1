"""Network definitions in torch, and the two ways to run one."""
