from fieldmem_core.cli.main import main

main()
