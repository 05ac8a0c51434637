# The server reads this from the folder that it runs in, which is that of replenish.yaml.
# With its cache on, stock would be older than the moment it is read.
shopify:
  cache:
    read_ttl: 0
