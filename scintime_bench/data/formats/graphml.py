"""Write and read GraphML, which Cytoscape, Gephi, igraph and NetworkX open."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pyarrow as pa

from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.core.network import Network

EDGES_PER_WRITE = 1 << 16
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="name" for="node" attr.name="name" attr.type="string"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="directed">
"""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def write_graphml(network: Network, stream: pa.NativeFile) -> None:
    """Write every gene as a node, and the non-zero weights as directed edges."""
    from xml.sax.saxutils import escape, quoteattr

    genes = network.targets.append(network.regulators).unique()
    illegal = quote_some(gene for gene in genes if _NOT_IN_XML.search(gene))
    require(not illegal, f"XML cannot hold the control characters in {illegal}. Write a .tsv file.")
    ids = {gene: quoteattr(gene) for gene in genes}
    nodes = (
        f'<node id={ids[gene]}><data key="name">{escape(gene)}</data></node>\n' for gene in ids
    )
    stream.write((_HEAD + "".join(nodes)).encode())
    edges = network.edges()
    for start in range(0, len(edges), EDGES_PER_WRITE):
        lines = (
            f"<edge source={ids[regulator]} target={ids[target]}>"
            f'<data key="weight">{float(weight)!r}</data></edge>\n'
            for regulator, target, weight in edges[start : start + EDGES_PER_WRITE].to_numpy()
        )
        stream.write("".join(lines).encode())
    stream.write(b"</graph>\n</graphml>\n")


def graphml_columns(path: Path) -> list[pa.ChunkedArray]:
    """Return the edges as columns of text, each starting with its name.

    A node goes by its `name` attribute or else its id. An undirected edge runs both ways.
    """
    try:
        with pa.input_stream(str(path)) as stream:
            root = ElementTree.parse(stream).getroot()
    except (ElementTree.ParseError, OSError) as error:
        raise InputError(f"Cannot read {path} as GraphML ({error}). Check the file.") from error
    keys = {key.get("id"): key.get("attr.name", "") for key in root.iterfind("{*}key")}

    def attributes(element: ElementTree.Element) -> dict[str, str]:
        found = element.iterfind("{*}data")
        return {keys.get(data.get("key"), ""): data.text or "" for data in found}

    names = {node.get("id"): attributes(node).get("name") for node in root.iterfind(".//{*}node")}
    rows = []
    for graph in root.iterfind("{*}graph"):
        default = "false" if graph.get("edgedefault") == "undirected" else "true"
        for edge in graph.iterfind("{*}edge"):
            ends = [
                names.get(end) or end for end in (edge.get("source", ""), edge.get("target", ""))
            ]
            pairs = [ends] if edge.get("directed", default) == "true" else [ends, ends[::-1]]
            rows += [attributes(edge) | {"regulator": one, "target": other} for one, other in pairs]
    header = dict.fromkeys(["regulator", "target", *(name for row in rows for name in row if name)])
    return [pa.chunked_array([[name, *(row.get(name, "") for row in rows)]]) for name in header]
