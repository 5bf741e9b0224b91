"""Lets the official Elasticsearch client talk to OpenSearch, which lacks its media type and product header."""

from functools import partial

from elastic_transport import Urllib3HttpNode

from tripletalk.store import elastic


class OpenSearchNode(Urllib3HttpNode):
    def perform_request(self, method, target, body=None, headers=None, **options):
        plain = {name: value.replace("vnd.elasticsearch+", "").split(";")[0] for name, value in headers.items()}
        response = super().perform_request(method, target, body, plain, **options)
        response.meta.headers["X-Elastic-Product"] = "Elasticsearch"
        return response


connect = partial(elastic.connect, node_class=OpenSearchNode)
