"""The node editor: palette, cards, wires and inspector."""
