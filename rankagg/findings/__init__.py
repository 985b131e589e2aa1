"""What each result has to say, written once.

A module here turns one kind of result into `blocks`: headings, sentences and tables. The terminal,
the report and Jupyter only lay them out.
"""
