from groovetree.cli import main

main()
