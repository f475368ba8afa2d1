"""Print the script that makes Tab complete whyalike's commands and options.

examples:
  eval "$(whyalike completion bash)"
  whyalike completion fish | source
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish", "powershell"])


def run(args: argparse.Namespace) -> None:
    from argcomplete.shell_integration import shellcode

    print(shellcode(["whyalike"], shell=args.shell))
