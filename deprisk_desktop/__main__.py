from deprisk_desktop.cli import main

main()
