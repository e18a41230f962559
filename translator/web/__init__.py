"""The live page of `tex2tensor --serve`. The server holds the paper, and the browser all other state."""
