"""What all visitors share: limits, memory, disk, background jobs and the bundled files."""
