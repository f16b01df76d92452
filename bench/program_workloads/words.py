"""Python's parser, compiler, regular expressions and compressor on its own library."""
import ast
import collections
import hashlib
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def digest(path: Path) -> str:
    text = path.read_text()
    tree = ast.parse(text)
    compile(tree, path.name, "exec")
    words = collections.Counter(re.findall(r"\w+", ast.unparse(tree)))
    return hashlib.sha256(zlib.compress(repr(sorted(words.items())).encode(), 9)).hexdigest()


with ThreadPoolExecutor(2) as pool:
    print(*pool.map(digest, sorted(Path(ast.__file__).parent.glob("[a-m]*.py"))), sep="\n")
