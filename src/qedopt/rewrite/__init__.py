"""The rule language: parser, typing, decision tree and matcher. docs/rules.md teaches it."""
