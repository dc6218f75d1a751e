"""Finding events: things that come and go.

Three detectors propose them. `transients` runs inside the scan, and finds what lasts up to a
second from its `jumps` and their `evidence`. After the scan, `overlays` pairs jumps that are
further apart, and `passers` finds what moves through a still picture. `finding` joins the three.
"""
