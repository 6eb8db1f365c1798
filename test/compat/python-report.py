"""Prints the recorder's public names as they are declared, without their bodies."""

import ast
import inspect

import inquest


def outline(node, indent=""):
    if isinstance(node, ast.AnnAssign):
        return [indent + ast.unparse(node)]
    if isinstance(node, ast.ClassDef):
        members = [line for member in node.body for line in outline(member, "  ")]
        return [f"class {node.name}({', '.join(map(ast.unparse, node.bases))})", *members]
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and (node.name[0] != "_" or node.name[1] == "_"):
        return [f"{indent}def {node.name}({ast.unparse(node.args)}) -> {ast.unparse(node.returns)}"]
    return []


for name in sorted(inquest.__all__):
    module = ast.parse(inspect.getsource(inspect.getmodule(getattr(inquest, name))))
    print(*(line for node in module.body if getattr(node, "name", None) == name for line in outline(node)), sep="\n")
