"""What the calls of a Run show: edits, errors, and recoveries from them."""
