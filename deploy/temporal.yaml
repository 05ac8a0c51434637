# Temporal's dynamic configuration. One partition suits a queue that a few workers share.
matching.numTaskqueueReadPartitions: [{value: 1}]
matching.numTaskqueueWritePartitions: [{value: 1}]
