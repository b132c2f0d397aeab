# What libbpf and Debian call this architecture.
BPF_ARCH := x86
DEB_ARCH := amd64
