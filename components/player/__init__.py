"""The browser-side player, and the protocol and data that it consumes."""
