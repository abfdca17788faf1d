"""What the demo works on: scripted Runs, two hand-written Skills and a pack."""
