file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(cltare_ui STATIC ${sources})
set_target_properties(cltare_ui PROPERTIES AUTOMOC ON)
target_compile_definitions(cltare_ui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(cltare_ui PUBLIC cltare_report cltare_inspection Qt6::Widgets Qt6::Charts Qt6::Svg)
compile_by_folder(cltare_ui)
target_precompile_headers(cltare_ui PRIVATE <QApplication> <QBoxLayout> <QComboBox> <QFileDialog> <QLabel> <QLineEdit>
                          <QMouseEvent> <QPainter> <QPushButton> <QThreadPool> <QTimer> <QTreeWidget>)
