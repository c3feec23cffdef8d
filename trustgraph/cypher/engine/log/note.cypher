// Log whom this transaction has touched.
WITH $news AS news
<<include('engine/log/entry')>>
