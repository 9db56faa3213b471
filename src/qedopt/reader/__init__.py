"""Text in; IR or a located error out."""
