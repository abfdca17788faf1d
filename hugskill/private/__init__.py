"""What only this clone holds: purging it, letting it expire, moving it to another machine, and packing it."""
