"""The miner of procedures and checkpoints: the path that successful Runs share."""
