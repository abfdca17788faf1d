"""The kinds of lesson. Each has one module or folder, which says how it is mined, worded, proven and quoted."""
