import json
import subprocess
import sys

from core.common.quoting import quoted


def test_this_systems_shell_reads_quoted_words_back():
    words = ["age=28", "Cement (kg/m³)=cement", "a&b", "my tests\\May.csv", "folder\\", '3/4" stone', "水泥"]
    echo = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    assert json.loads(subprocess.check_output(" ".join(map(quoted, echo + words)), shell=True)) == words
