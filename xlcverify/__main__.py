from xlcverify.cli.main import main

main()
