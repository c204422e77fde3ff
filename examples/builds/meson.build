project('search', 'c', default_options: ['buildtype=release'])

executable('main', 'main.c', link_with: static_library('search', 'search.c'))
