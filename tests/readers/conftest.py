from sitegraph.readers.html import walk_html

# The first page that is read raises the recursion limit, and Hypothesis fails a test during which that happens.
walk_html("")
