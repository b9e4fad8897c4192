"""One watermark for `watermark_columns`, databases and APIs: each row loads once, however often it is read."""
