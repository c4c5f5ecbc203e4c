"""`python -m ids_fs` is `ids-fs`."""

from ids_fs.cli.main import main

if __name__ == "__main__":
    main(prog_name="ids-fs")
