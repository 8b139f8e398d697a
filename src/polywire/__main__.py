from polywire.cli.app import main

main()
