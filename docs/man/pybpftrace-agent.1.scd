pybpftrace-agent(1)

# NAME

pybpftrace-agent - stay on, and feed Prometheus, Pyroscope or OpenTelemetry

# SYNOPSIS

*pybpftrace agent* [_OPTIONS_] [_TARGET_]

# DESCRIPTION

Samples Python processes on and off the CPU until it is stopped. It serves
/metrics and /debug/pprof/profile, and pushes profiles. It can also time a few
functions, and keep a flight recorder. The target defaults to *-a*.

A server that is slow or down costs a bounded queue, and never the capture.

# OPTIONS

; options of agent

# ENVIRONMENT

*PYROSCOPE_BASIC_AUTH_USER*, *PYROSCOPE_BASIC_AUTH_PASSWORD*, *PYROSCOPE_TENANT_ID*
	Credentials for *--pyroscope*.

*OTEL_EXPORTER_OTLP_PROFILES_HEADERS*, *OTEL_EXPORTER_OTLP_HEADERS*
	Headers for *--otlp*, as name=value,name=value.

*https_proxy*, *http_proxy*, *no_proxy*
	As for *curl*(1).

# EXAMPLES

```
sudo pybpftrace agent --listen 9464 -F handle_request
sudo pybpftrace agent --pyroscope http://localhost:4040 --label region=eu
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-top*(1), *pybpftrace-watch*(1), *pybpftrace-record*(1)
