"""FrameNet: its XML, its splits and its frame files, and the tables of open-sesame."""
