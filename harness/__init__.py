"""What tests and benchmarks both need to drive the product: stand-ins, a visitor and videos."""
