"""Users' tables and collections of documents, as spreadsheets and other programs save them."""
