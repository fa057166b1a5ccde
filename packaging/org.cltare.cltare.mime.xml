<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-cltare">
    <comment>cltare recording</comment>
    <icon name="cltare"/>
    <magic priority="50">
      <match type="string" offset="0" value="\x89CLTARE\n"/>
    </magic>
    <glob pattern="*.cltare"/>
  </mime-type>
</mime-info>
