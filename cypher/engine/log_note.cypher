// Log whom this transaction has touched.
WITH $news AS news
<<engine/log_entry>>
