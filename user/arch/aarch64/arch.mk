# What libbpf and Debian call this architecture.
BPF_ARCH := arm64
DEB_ARCH := arm64
