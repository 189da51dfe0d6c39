"""A real Ray of two nodes, as a process. It prints its address, and then takes orders by line."""

import sys
from contextlib import suppress

import psutil
from ray.cluster_utils import Cluster

NODE = {"num_cpus": 1, "object_store_memory": 100 << 20}

if __name__ == "__main__":
    cluster = Cluster(initialize_head=True, head_node_args=NODE | {"include_dashboard": False})
    try:
        node = cluster.add_node(**NODE)
        print(cluster.address, flush=True)
        for _ in sys.stdin:
            # Its workers too, which would outlive the rest for long enough to finish a short study.
            raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
            for worker in raylet.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
            node.kill_all_processes(check_alive=False, allow_graceful=False, wait=True)
            print("killed", flush=True)
    finally:
        cluster.shutdown()
