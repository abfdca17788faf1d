"""Cases in, changes out. Nothing here reads or writes anything."""
